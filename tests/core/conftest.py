from command_line import check, found  # noqa: F401
