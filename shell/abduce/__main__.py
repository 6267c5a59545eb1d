from abduce.ui.cli import main

main()
