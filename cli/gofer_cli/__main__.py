from gofer_cli.main import main

main()
