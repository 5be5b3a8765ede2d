from crowdgauge.cli import main

main()
