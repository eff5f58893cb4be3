from panelwright.cli import main

raise SystemExit(main())
