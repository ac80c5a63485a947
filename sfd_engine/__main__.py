"""`python -m sfd_engine`, which is `sfd`."""

from sfd_engine.cli import main

if __name__ == "__main__":
    main(prog_name="sfd")
