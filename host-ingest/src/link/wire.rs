//! An open connection, plain or TLS, and the steady clock that its timeouts run on.

use std::future::poll_fn;
use std::io;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Poll, ready};
use std::time::Duration;

use rtkmon_core::ntrip::REPLY_TIMEOUT;
use rtkmon_core::time::Timestamp;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::time::{Instant, timeout};

const READ_LEN: usize = 16 << 10;

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Unlike UTC, this does not step, so setting the clock times no stream out.
pub(super) fn steady_now() -> Timestamp {
    Timestamp::default() + ORIGIN.elapsed()
}

pub(super) fn instant(steady: Timestamp) -> Instant {
    *ORIGIN + Duration::from_micros(steady.as_micros().unsigned_abs())
}

pub(super) trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

/// Hands the next piece to `consume`, and returns `None` at the end. The piece lives on the
/// stack, so a waiting stream holds no buffer.
pub(super) async fn receive<T>(
    socket: &mut (impl Socket + ?Sized),
    mut consume: impl FnMut(&[u8]) -> T,
) -> io::Result<Option<T>> {
    poll_fn(|context| {
        let mut space = [MaybeUninit::uninit(); READ_LEN];
        let mut piece = ReadBuf::uninit(&mut space);
        Poll::Ready(match ready!(Pin::new(&mut *socket).poll_read(context, &mut piece)) {
            // Few casters end TLS properly, and frames have checks of their own.
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
            Err(error) => Err(error),
            Ok(()) => Ok(Some(piece.filled()).filter(|piece| !piece.is_empty()).map(&mut consume)),
        })
    })
    .await
}

pub(super) async fn send(socket: &mut (impl Socket + ?Sized), text: &str) -> io::Result<()> {
    let sending = async {
        socket.write_all(text.as_bytes()).await?;
        socket.flush().await
    };
    timeout(REPLY_TIMEOUT, sending).await?
}
