"""One file for each platform, listed in platforms.py: its downloads, and its grade sheets."""
