"""Print the OpenAPI document, for `make openapi`."""

from novikoff.server.app import openapi_yaml

if __name__ == "__main__":
    print(openapi_yaml(), end="")
