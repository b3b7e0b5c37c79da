"""How an allocation is started, seen and stopped. The engine knows `base.Backend`, and gets one from `registry`."""
