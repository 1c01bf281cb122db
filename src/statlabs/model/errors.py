class Refusal(Exception):
    """Stops a command. The message names the cause and the way on."""
