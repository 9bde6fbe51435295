hl.monitor({ output = "", mode = "1280x720@30", position = "auto", scale = 1 })
hl.config({
  animations = { enabled = false },
  decoration = { rounding = 0, blur = { enabled = false }, shadow = { enabled = false } },
  ecosystem = { no_update_news = true, no_donation_nag = true },
  xwayland = { enabled = false },
  misc = {
    disable_hyprland_logo = true,
    disable_splash_rendering = true,
    disable_watchdog_warning = true,
    disable_hyprland_guiutils_check = true,
    enable_anr_dialog = false,
  },
  -- Slow frames would turn a key press into repeats.
  input = { repeat_rate = 0 },
})

hl.on("hyprland.start", function()
  hl.exec_cmd(
    "dbus-update-activation-environment --systemd WAYLAND_DISPLAY HYPRLAND_INSTANCE_SIGNATURE XDG_CURRENT_DESKTOP"
      .. " && echo $HYPRLAND_INSTANCE_SIGNATURE >$XDG_RUNTIME_DIR/hyprland-ready"
  )
end)
