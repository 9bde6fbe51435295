//! The actions, origins, errors and D-Bus proxies that Omatron's parts share.
