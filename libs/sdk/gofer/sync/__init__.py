# Generated from gofer/aio/__init__.py by `make sdk`. Do not edit.
