#!/usr/bin/env python
"""Django's command line with no set-up first. `./run` is this, plus the set-up."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "fabula.settings")
    execute_from_command_line()
