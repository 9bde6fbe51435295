//! The system-call filter. A read-only mount does not stop a program from connecting to a socket in it.

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET, BPF_W};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;
/// Calls from here up are the x32 spellings of the same calls.
const X32_CALLS: u32 = 0x4000_0000;

/// Offsets into the kernel's `seccomp_data`.
const CALL: u32 = 0;
const CALL_ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;
const SOCKET_TYPE_MASK: u32 = 0xf;

const ALLOW: u32 = libc::SECCOMP_RET_ALLOW;
const DENY: u32 = libc::SECCOMP_RET_ERRNO | libc::EACCES as u32;
const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;

type Instruction = [u8; 8];

fn instruction(code: u32, skip_if: usize, skip_unless: usize, operand: u32) -> Instruction {
    let ([a, b], [c, d, e, f]) = ((code as u16).to_ne_bytes(), operand.to_ne_bytes());
    [a, b, skip_if as u8, skip_unless as u8, c, d, e, f]
}

fn load(offset: u32) -> Vec<Instruction> {
    vec![instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0, offset)]
}

fn answer(verdict: u32) -> Vec<Instruction> {
    vec![instruction(BPF_RET, 0, 0, verdict)]
}

fn when(test: u32, value: u32, then: Vec<Instruction>) -> Vec<Instruction> {
    [vec![instruction(BPF_JMP | test, 0, then.len(), value)], then].concat()
}

fn allow_only(values: &[i32]) -> Vec<Instruction> {
    values.iter().flat_map(|&value| when(BPF_JEQ, value as u32, answer(ALLOW))).chain(answer(DENY)).collect()
}

/// A classic BPF program, as `bwrap --seccomp` reads it.
pub fn filter(unix_sockets: bool) -> Vec<u8> {
    let mut families = vec![libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    families.extend(unix_sockets.then_some(libc::AF_UNIX));
    let socket = [load(FIRST_ARGUMENT), allow_only(&families)].concat();
    // One of a datagram pair could be aimed at another socket.
    let kind = vec![instruction(BPF_ALU | BPF_AND, 0, 0, SOCKET_TYPE_MASK)];
    let pair = [load(SECOND_ARGUMENT), kind, allow_only(&[libc::SOCK_STREAM, libc::SOCK_SEQPACKET])].concat();
    // io_uring opens sockets unseen by this filter, and the kernel's keyring holds secrets.
    let absent = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    let native = [
        load(CALL),
        when(BPF_JGE, X32_CALLS, answer(ABSENT)),
        absent.iter().flat_map(|&call| when(BPF_JEQ, call as u32, answer(ABSENT))).collect(),
        when(BPF_JEQ, libc::SYS_socket as u32, socket),
        when(BPF_JEQ, libc::SYS_socketpair as u32, pair),
        answer(ALLOW),
    ];
    let foreign = answer(libc::SECCOMP_RET_KILL_PROCESS);
    [load(CALL_ARCHITECTURE), when(BPF_JEQ, ARCHITECTURE, native.concat()), foreign].concat().into_flattened()
}
