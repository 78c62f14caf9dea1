"""What an operator's commands do to a deployment: erase, move state and read dead letters."""
