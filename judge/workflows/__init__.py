"""What each command does, told in the layers below."""
