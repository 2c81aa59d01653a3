"""Times the tools beside their peers, on programs that Debian ships."""
