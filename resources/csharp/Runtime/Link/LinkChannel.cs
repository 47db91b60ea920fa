#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Net.Sockets;
using System.Text;

namespace Goap.Internal
{
    /// <summary>
    /// One connection, on a socket that never blocks. Each call is short. Receive and Send throw once the
    /// peer has gone or has broken the protocol.
    /// </summary>
    internal sealed class LinkChannel
    {
        public const int Version = 1;

        private const int MostHelloBytes = 64 << 10, MostRequestBytes = 4 << 20;
        private const int ReadBytesBeforeHello = 4 << 10, ReadBytes = 128 << 10;
        private const double PingSeconds = 1;

        private static readonly Encoding StrictUtf8 = new UTF8Encoding(false, true);

        private readonly Socket socket;
        private readonly MemoryStream line = new();
        private readonly JsonWriter unsent = new();
        private readonly List<ILinkedDomain> sentDomains = new();
        private byte[] received = new byte[ReadBytesBeforeHello];
        private int read, filled, sent, mostBytes = MostHelloBytes;
        private double lastRead, lastReceived, lastPing = double.NegativeInfinity;

        public LinkChannel(Socket socket, double now)
        {
            this.socket = socket;
            lastRead = lastReceived = now;
            socket.Blocking = false;
            socket.NoDelay = true;
        }

        /// <summary>The messages that wait for room in the socket. They may be dropped.</summary>
        public MessageBuffer Outbox { get; } = new();

        public bool IsBehind => sent < unsent.Length;

        /// <summary>For how many seconds the peer had sent nothing, as of the last read.</summary>
        public double Silence => lastRead - lastReceived;

        /// <summary>Accepts a peer that has given the token. The welcome can no longer be dropped.</summary>
        public void Greet(string name)
        {
            mostBytes = MostRequestBytes;
            Array.Resize(ref received, ReadBytes);
            Outbox.Begin("welcome").Key("version").Value(Version).Key("name").Value(name);
            Outbox.End();
            Outbox.MoveTo(unsent, sentDomains);
        }

        /// <summary>Yields the messages that have arrived. If the caller stops early, the rest are kept.</summary>
        public IEnumerable<JsonNode> Receive(double now)
        {
            if (read == filled) Fill(now);
            while (read < filled)
            {
                int end = Array.IndexOf(received, (byte)'\n', read, filled - read);
                int count = (end < 0 ? filled : end) - read;
                if (line.Length + count > mostBytes) throw new IOException($"a message is over {mostBytes} bytes");
                line.Write(received, read, count);
                read = end < 0 ? filled : end + 1;
                if (end >= 0 && TakeLine() is { } message) yield return message;
            }
        }

        /// <summary>Sends as much as the socket takes now. Unless it is behind, it adds a ping once a second.</summary>
        public void Send(double now)
        {
            if (!IsBehind && now - lastPing > PingSeconds)
            {
                lastPing = now;
                Outbox.Begin("ping");
                Outbox.End();
            }
            Flush();
        }

        /// <summary>Drops the waiting messages, tells the peer why, and closes.</summary>
        public void Refuse(string why)
        {
            Outbox.Clear();
            Outbox.AddRefusal(why);
            Close();
        }

        /// <summary>Sends what can be sent without waiting, and closes the socket.</summary>
        public void Close()
        {
            try
            {
                Flush();
                // Closing with unread bytes resets the connection, which may lose our last messages.
                socket.Receive(new byte[ReadBytes], 0, ReadBytes, SocketFlags.None, out _);
            }
            catch (Exception error) when (error is SocketException or ObjectDisposedException)
            {
                // The peer has gone already.
            }
            socket.Close();
        }

        private void Flush()
        {
            SendBytes();
            if (IsBehind) return;
            unsent.Clear();
            sent = 0;
            Outbox.MoveTo(unsent, sentDomains);
            SendBytes();
        }

        private void SendBytes()
        {
            if (!IsBehind) return;
            int count = socket.Send(unsent.Bytes, sent, unsent.Length - sent, SocketFlags.None, out SocketError error);
            if (error is not (SocketError.Success or SocketError.WouldBlock)) throw new SocketException((int)error);
            sent += Math.Max(count, 0);
        }

        private void Fill(double now)
        {
            lastRead = now;
            int count = socket.Receive(received, 0, received.Length, SocketFlags.None, out SocketError error);
            if (error == SocketError.WouldBlock) return;
            if (error != SocketError.Success || count <= 0) throw new IOException("the connection was closed");
            (read, filled, lastReceived) = (0, count, now);
        }

        /// <summary>Parses the line that has been read, and empties it. A blank line gives null.</summary>
        private JsonNode? TakeLine()
        {
            try
            {
                string text = StrictUtf8.GetString(line.GetBuffer(), 0, (int)line.Length);
                line.SetLength(0);
                if (string.IsNullOrWhiteSpace(text)) return null;
                if (JsonParser.Parse(text) is { Kind: JsonKind.Object } message) return message;
            }
            catch (Exception error) when (error is FormatException or DecoderFallbackException)
            {
                // It gets the same answer as JSON of another kind.
            }
            throw new IOException("a message is not a JSON object");
        }
    }
}
#endif
