"""CheckerBoard, the Windows GUI: our plug-in for it, and a host for other people's."""
