//! Connects to a port on a sandbox's private loopback.
//!
//! A socket stays in the network namespace that it was made in. A child joins the sandbox's, makes one there
//! and passes it back, so nothing has to run inside the sandbox.
#![expect(unsafe_code, reason = "only a forked child has the single thread that joining a namespace needs")]

use std::fs::{self, File};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::fd::{AsFd as _, AsRawFd as _, FromRawFd as _, OwnedFd};
use std::os::unix::net::UnixDatagram;

use rustix::net::{
    self, AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, SocketFlags, SocketType,
};
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use tokio::net::{TcpSocket, TcpStream};
use tokio::process::Command;

use super::usage::Tree;

/// `NS_GET_USERNS` in linux/nsfs.h.
const GET_OWNER: u32 = 0xb701;

pub async fn connect(bubblewrap: u32, port: u16) -> io::Result<TcpStream> {
    let attempt = async |family, address: IpAddr| {
        let socket = socket_inside(bubblewrap, family).await?;
        TcpSocket::from_std_stream(socket.into()).connect((address, port).into()).await
    };
    match attempt(AddressFamily::INET, Ipv4Addr::LOCALHOST.into()).await {
        // Some runtimes take `localhost` to mean IPv6 alone.
        Err(_) => attempt(AddressFamily::INET6, Ipv6Addr::LOCALHOST.into()).await,
        connected => connected,
    }
}

async fn socket_inside(bubblewrap: u32, family: AddressFamily) -> io::Result<OwnedFd> {
    let own = fs::read_link("/proc/self/ns/net")?;
    let namespaces =
        Tree::new(bubblewrap).members().into_iter().map(|member| format!("/proc/{}/ns/net", member.id));
    let mut others = namespaces.filter(|path| fs::read_link(path).is_ok_and(|name| name != own));
    let network = File::open(others.next().ok_or(io::ErrorKind::ConnectionRefused)?)?;
    // SAFETY: this request takes no argument, and returns a new descriptor that nothing else owns.
    let owner = match unsafe { libc::ioctl(network.as_raw_fd(), GET_OWNER as _) } {
        -1 => return Err(io::Error::last_os_error()),
        descriptor => unsafe { OwnedFd::from_raw_fd(descriptor) },
    };

    let (ours, theirs) = UnixDatagram::pair()?;
    let send = move || {
        // This fails where the owner is already the user's own namespace, and is then not needed.
        let _ = move_into_link_name_space(owner.as_fd(), Some(LinkNameSpaceType::User));
        move_into_link_name_space(network.as_fd(), Some(LinkNameSpaceType::Network))?;
        let socket = net::socket_with(family, SocketType::STREAM, SocketFlags::NONBLOCK, None)?;
        let (sockets, mut space) =
            ([socket.as_fd()], [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut message = SendAncillaryBuffer::new(&mut space);
        message.push(SendAncillaryMessage::ScmRights(&sockets));
        net::sendmsg(&theirs, &[IoSlice::new(b".")], &mut message, SendFlags::empty())?;
        Ok(())
    };
    let mut child = Command::new("/bin/sh");
    // SAFETY: `send` makes system calls and nothing else: it neither allocates nor takes a lock.
    unsafe { child.pre_exec(send) }.args(["-c", ":"]).env_clear().status().await?;

    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut message = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
    net::recvmsg(&ours, &mut [IoSliceMut::new(&mut [0])], &mut message, flags)?;
    let socket = message.drain().find_map(|part| match part {
        RecvAncillaryMessage::ScmRights(mut sockets) => sockets.next(),
        _ => None,
    });
    socket.ok_or_else(|| io::Error::other("no socket came back from the sandbox"))
}
