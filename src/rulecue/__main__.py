from rulecue.cli import main

raise SystemExit(main())
