"""Kafka's wire format, for records that no Python client will write."""

import socket
import struct
import time


def produce_by_hand(address, topic, value, header_name):
    """One record to partition 0, as a Produce request of version 3."""
    record = b"\0\0\0" + _varint(-1) + _sized(value) + _varint(1) + _sized(header_name) + _sized(b"")
    now = int(time.time() * 1000)
    checked = struct.pack(">hiqqqhii", 0, 0, now, now, -1, -1, -1, 1) + _sized(record)
    batch = struct.pack(">qiibI", 0, 9 + len(checked), -1, 2, _crc32c(checked)) + checked
    request = struct.pack(">hhihhhiih", 0, 3, 1, -1, -1, -1, 30_000, 1, len(topic)) + topic.encode()
    request += struct.pack(">iii", 1, 0, len(batch)) + batch
    host, port = address.split(":")
    with socket.create_connection((host, int(port)), 60) as connection, connection.makefile("rb") as replies:
        connection.sendall(struct.pack(">i", len(request)) + request)
        reply = replies.read(int.from_bytes(replies.read(4)))
    assert struct.unpack_from(">h", reply, 18 + len(topic)) == (0,), "the broker refused the record"


def _sized(content):
    return _varint(len(content)) + content


def _varint(number):
    number, encoded = (number << 1) ^ (number >> 63), b""
    while number > 127:
        number, encoded = number >> 7, encoded + bytes([number & 127 | 128])
    return encoded + bytes([number])


def _crc32c(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF
