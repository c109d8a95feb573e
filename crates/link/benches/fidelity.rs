//! How closely a link keeps to its settings, as sockets at its two ends see it.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::time::{Duration, Instant};

use pqlab_link::{Network, Order};
use pqlab_model::handshake::Side;
use pqlab_model::link::Link;
use pqlab_platform::network::{Isolation, isolate};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PORT: u16 = 7;
const DATAGRAMS: u32 = 100_000;

fn main() -> Result<()> {
    let isolation = isolate()?;
    for (spec, pings) in [("rtt=1ms", 500), ("rtt=10ms", 200), ("rtt=100ms", 31), ("rtt=600ms", 5)]
    {
        let ms = on(&isolation, spec, |network| round_trip(network, pings))?.as_secs_f64() * 1e3;
        println!("{spec}: the median of {pings} round trips is {ms:.3} ms");
    }
    for spec in ["loss=1%", "loss=3%"] {
        let percent = on(&isolation, spec, loss)? * 100.0;
        println!("{spec}: {percent:.2}% of {DATAGRAMS} datagrams are lost");
    }
    for spec in ["rtt=20ms,rate=1mbit", "rtt=20ms,rate=10mbit", "rtt=20ms,rate=100mbit"] {
        let link = spec.parse()?;
        let mbit = on(&isolation, spec, |network| rate(network, &link))? / 1e6;
        println!("{spec}: TCP's packets arrive at {mbit:.3} Mbit/s");
    }
    Ok(())
}

fn on<T: Send>(
    isolation: &Isolation,
    spec: &str,
    work: impl FnOnce(&Network) -> io::Result<T> + Send,
) -> Result<T> {
    let network = Network::new(isolation, &spec.parse()?, 0)?;
    let cpus: Vec<usize> = (0..std::thread::available_parallelism()?.get()).collect();
    let order = Order { links: 0..1, seed: 1, capture: false, cpus: &cpus };
    let apart = || std::thread::scope(|scope| scope.spawn(|| work(&network)).join());
    Ok(network.carry(&order, apart)?.0.map_err(|_| "the ends panicked")??)
}

/// The client's socket and the server's.
fn udp(network: &Network) -> io::Result<(UdpSocket, UdpSocket)> {
    network.enter(Side::Server)?;
    let server = UdpSocket::bind((Network::server(0), PORT))?;
    network.enter(Side::Client)?;
    let client = UdpSocket::bind("0.0.0.0:0")?;
    client.connect(server.local_addr()?)?;
    Ok((client, server))
}

fn round_trip(network: &Network, pings: usize) -> io::Result<Duration> {
    let (client, server) = udp(network)?;
    let mut times = Vec::new();
    for _ in 0..pings {
        let start = Instant::now();
        client.send(&[0])?;
        server.send_to(&[0], server.recv_from(&mut [0])?.1)?;
        client.recv(&mut [0])?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[pings / 2])
}

fn loss(network: &Network) -> io::Result<f64> {
    const BURST: u32 = 50;
    let (client, server) = udp(network)?;
    server.set_nonblocking(true)?;
    let mut received = 0;
    for _ in 0..DATAGRAMS / BURST {
        (0..BURST).try_for_each(|_| client.send(&[0]).map(drop))?;
        std::thread::sleep(Duration::from_millis(2));
        received += std::iter::from_fn(|| server.recv(&mut [0]).ok()).count();
    }
    Ok(1.0 - received as f64 / f64::from(DATAGRAMS))
}

/// In bits of IP packets a second, over ten seconds' worth of data, slow start included.
fn rate(network: &Network, link: &Link) -> io::Result<f64> {
    let bytes = link.rate_bits_per_s.unwrap_or(0) * 10 / 8;
    network.enter(Side::Server)?;
    let listener = TcpListener::bind((Network::server(0), PORT))?;
    network.enter(Side::Client)?;
    let client = TcpStream::connect(listener.local_addr()?)?;
    let mut server = listener.accept()?.0;
    let start = Instant::now();
    let sender = std::thread::spawn(move || server.write_all(&vec![0; bytes as usize]));
    let received = io::copy(&mut client.take(bytes), &mut io::sink())?;
    let seconds = start.elapsed().as_secs_f64();
    sender.join().map_err(|_| io::Error::other("the sender panicked"))??;
    Ok(received as f64 * 8.0 / seconds * f64::from(link.mtu) / link.segment_bytes() as f64)
}
