"""The MCP server. Its tools call the REST API through the SDK, so stdio and HTTP share them.

`http` is on the api's start-up path, and imports the rest only when it is first called.
"""
