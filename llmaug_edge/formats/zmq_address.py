"""ZMQ addresses as people type them."""


def bind_address(address: str) -> str:
    """`5555` and `host:5555` stand for TCP addresses. A bare port is on loopback."""
    address = f"127.0.0.1:{address}" if address.isdigit() else address
    return (address if "://" in address else f"tcp://{address}").replace("://localhost:", "://127.0.0.1:")


def connect_address(address: str) -> str:
    """A sink's `*` or `0.0.0.0` stands for this machine."""
    return bind_address(address).replace("://*:", "://127.0.0.1:").replace("://0.0.0.0:", "://127.0.0.1:")
