//! An emulated machine that runs inside a fast desktop, and so shares its private network and its end.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Desktop, wait_for, wait_until};

/// A saved state resumes only on the same machine.
pub const MACHINE: &str = "qemu-system-x86_64 -accel tcg,thread=multi -M q35 -cpu Nehalem -smp 2 -m 3G \
    -nodefaults -display none -kernel /vmlinuz -initrd /initrd.img \
    -device virtio-gpu-pci,xres=1280,yres=720 -device virtio-keyboard-pci -device virtio-tablet-pci \
    -device virtio-rng-pci -device virtio-net-pci,netdev=net,romfile= \
    -netdev user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:2222-10.0.2.15:22 \
    -virtfs local,path=/,mount_tag=desktop,security_model=none,readonly=on,multidevs=remap \
    -qmp unix:/run/qmp,server,nowait";
const KERNEL_OPTIONS: &str = "root=/dev/vda rw quiet mitigations=off fsck.mode=skip";

pub struct Qemu(Mutex<BufReader<UnixStream>>);

impl Qemu {
    /// Boots `disk`, and writes to it.
    pub fn boot(desktop: &Desktop, disk: &Path) -> Result<Self> {
        Self::start(
            desktop,
            &["-drive", &format!("file={},format=raw,if=virtio,cache=unsafe", disk.display())],
        )
    }

    /// Goes on from a saved state. Both files stay as they are.
    pub fn resume(desktop: &Desktop, disk: &Path, state: &Path) -> Result<Self> {
        let drive = format!("file={},format=raw,if=virtio,snapshot=on", disk.display());
        let qemu =
            Self::start(desktop, &["-drive", &drive, "-incoming", &format!("file:{}", state.display())])?;
        qemu.wait_for_status("paused")?;
        qemu.ask("cont", json!({}))?;
        Ok(qemu)
    }

    fn start(desktop: &Desktop, arguments: &[&str]) -> Result<Self> {
        let argv: Vec<_> = MACHINE.split_whitespace().chain(["-append", KERNEL_OPTIONS]).collect();
        let mut process = desktop.root_command(&argv).args(arguments).stdin(Stdio::null()).spawn()?;
        thread::spawn(move || process.wait());
        let socket = wait_for("qemu", || UnixStream::connect(desktop.host_path("/run/qmp")).ok())?;
        let qemu = Self(Mutex::new(BufReader::new(socket)));
        qemu.ask("qmp_capabilities", json!({}))?;
        Ok(qemu)
    }

    /// Stops the machine and writes its state to a file.
    pub fn save(self, state: &Path) -> Result<()> {
        self.ask("stop", json!({}))?;
        self.ask("migrate-set-parameters", json!({ "max-bandwidth": 1_u64 << 34 }))?;
        self.ask("migrate", json!({ "uri": format!("file:{}", state.display()) }))?;
        self.wait_for_status("postmigrate")
    }

    fn wait_for_status(&self, status: &str) -> Result<()> {
        let has_status = || self.ask("query-status", json!({})).is_ok_and(|reply| reply["status"] == status);
        wait_until(&format!("a machine that is {status}"), has_status)
    }

    pub fn key(&self, name: &str, down: bool) -> Result<()> {
        let event =
            json!({ "type": "key", "data": { "down": down, "key": { "type": "qcode", "data": name } } });
        self.ask("input-send-event", json!({ "events": [event] })).map(drop)
    }

    fn ask(&self, command: &str, arguments: Value) -> Result<Value> {
        let mut monitor = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let request = json!({ "execute": command, "arguments": arguments });
        monitor.get_mut().write_all(format!("{request}\n").as_bytes())?;
        for line in (&mut *monitor).lines() {
            let message: Value = serde_json::from_str(&line?)?;
            if let Some(error) = message.get("error") {
                bail!("qemu refused {command}: {error}");
            } else if let Some(result) = message.get("return") {
                return Ok(result.clone());
            }
        }
        bail!("qemu has ended")
    }
}
