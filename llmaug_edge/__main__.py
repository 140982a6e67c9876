from llmaug_edge.cli import main

main()
