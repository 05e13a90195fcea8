//! Lets a container reach one port of this machine's loopback, from any network and on a remote engine.

use std::net::Ipv4Addr;
use std::sync::Arc;

use bollard::container::LogOutput;
use futures_util::{StreamExt as _, future};
use tokio::io::AsyncBufReadExt as _;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_util::io::StreamReader;

use super::container::Shell;
use super::user;
use crate::{Error, Ports, Result};

/// Prints a second port for each connection to the first, and joins it to the one that Tenon then makes there.
/// A shell cannot listen, and every Debian or Ubuntu image has this much of Perl.
const LISTENER: &str = r#"
    use IO::Socket::INET;
    $| = 1;
    $SIG{CHLD} = 'IGNORE';
    my ($near, $far) = map { IO::Socket::INET->new(LocalAddr => '127.0.0.1', LocalPort => $_, Listen => 128) or exit } $ARGV[0], 0;
    print "ready\n";
    while (my $from = $near->accept) {
        print $far->sockport, "\n";
        my $to = $far->accept;
        next if fork // next;
        ($from, $to) = ($to, $from) if fork;
        while (sysread $from, my $bytes, 65536) { print $to $bytes }
        shutdown $to, 1;
        exit;
    }"#;

/// The tunnel lasts until what this returns is dropped.
pub async fn open(shell: &Shell, inside: Arc<dyn Ports>, port: u16) -> Result<JoinSet<()>> {
    let argv = ["/bin/sh", "-c", r#"exec perl -e "$0" "$1""#, LISTENER, &port.to_string()].map(String::from);
    let exec = shell.exec(user(), argv.into(), Vec::new(), None).await?;
    let printed = exec.output.filter_map(|chunk| {
        future::ready(match chunk {
            Ok(LogOutput::StdOut { message }) => Some(std::io::Result::Ok(message)),
            _ => None,
        })
    });
    let (mut lines, mut tunnel) = (StreamReader::new(printed).lines(), JoinSet::new());
    // It ends quietly if the port is taken, as it is where the container has this machine's own loopback.
    if lines.next_line().await?.is_none() && shell.status(&exec.id).await? != 0 {
        return Err(Error::Unusable {
            cause: "The image has no Perl, through which an install reaches a mirror that needs a password."
                .into(),
            fix: "Use an image that has perl, or the native sandbox.".into(),
        });
    }
    let input = exec.input;
    tunnel.spawn(async move {
        let (_open, mut connections) = (input, JoinSet::new());
        while let Ok(Some(line)) = lines.next_line().await {
            let (Ok(far), inside) = (line.parse(), inside.clone()) else { continue };
            connections.spawn(async move {
                let mut inside = inside.connect(far).await?;
                let mut outside = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
                tokio::io::copy_bidirectional(&mut inside, &mut outside).await
            });
        }
    });
    Ok(tunnel)
}
