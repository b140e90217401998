from retropack.cli import main

main()
