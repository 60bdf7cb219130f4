"""`python -m tersely` is the `tersely` command."""

from tersely.cli.main import main

if __name__ == "__main__":
    main()
