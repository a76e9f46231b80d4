"""Options that several commands share."""

import click

profile_option = click.option("--profile", metavar="NAME", help="Use this workspace's token, rules and cache.")
demo_option = click.option("--demo", is_flag=True, help="Use Northstar, a fictional workspace. No token is needed.")
