"""Routines: their versions, their steps in words, and Skyvern's scripts."""
