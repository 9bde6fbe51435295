//! Control a Hyprland desktop by voice and by agent.
