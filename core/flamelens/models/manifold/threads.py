"""On matrices this small, BLAS threads only wait for each other: twenty times longer on busy cores."""

from threadpoolctl import threadpool_limits

one_thread = threadpool_limits.wrap(limits=1, user_api="blas")
