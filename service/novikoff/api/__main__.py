"""Print the OpenAPI document, for `make openapi`."""

from novikoff.api.app import openapi_yaml

if __name__ == "__main__":
    print(openapi_yaml(), end="")
