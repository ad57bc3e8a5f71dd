"""The commands that call a server, through `sdk.client.Client`."""
