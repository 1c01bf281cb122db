"""One file for each platform: its downloads, and its grade sheets."""
