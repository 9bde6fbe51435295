//! Reminders, routines and unattended tasks as systemd user timers.
