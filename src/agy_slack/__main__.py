from agy_slack.cli.main import main

main()
