"""The image's health check: asks the process beside it for /healthz or /readyz, and exits 0 or 1."""

import os
import sys
from http.client import HTTPConnection, HTTPException  # unlike urllib, it ignores proxy settings


def check(route: str) -> int:
    connection = HTTPConnection("127.0.0.1", int(os.environ["NEWSIEVE_METRICS_PORT"]), timeout=5)
    try:
        connection.request("GET", route)
        response = connection.getresponse()
        print(response.read().decode().strip())
    except (OSError, HTTPException) as error:
        print(f"no answer from the worker: {error}")
        return 1
    return 0 if response.status == 200 else 1


if __name__ == "__main__":
    sys.exit(check(sys.argv[1]))
