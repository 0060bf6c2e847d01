from reid_sdk.cli.main import main

main()
