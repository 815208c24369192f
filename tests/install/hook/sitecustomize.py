"""Refuses every connection and name look-up beyond this machine, and notes it in $OUTSIDE_LOG.

Python imports this from PYTHONPATH before anything else, in child processes too. The note matters, since
libraries swallow the refusal.
"""

import os
import sys

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::"}
SENDS = {"socket.connect", "socket.sendto", "socket.sendmsg"}
LOOK_UPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
WATCHED = SENDS | LOOK_UPS


def refuse_outside(event, arguments):
    if event not in WATCHED:
        return
    if event in LOOK_UPS:
        host = arguments[0]
    elif isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:  # a Unix socket, or one already connected
        return
    if host not in LOCAL:
        with open(os.environ["OUTSIDE_LOG"], "a") as log:  # noqa: PTH123
            print(event, host, file=log)
        raise PermissionError(f"{host} is outside this machine")


sys.addaudithook(refuse_outside)
