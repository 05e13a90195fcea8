"""What runs in the same process as a project's tests. It needs only Python 3.8, since a project may ask for that."""
