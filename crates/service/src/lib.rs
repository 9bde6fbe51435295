//! What every service needs: its name, idle exit, logging, paths and settings.
