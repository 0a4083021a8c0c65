"""The files that hold levels: their readers and writers."""
