#if !GOAP_NO_LINK
#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography;

namespace Goap.Internal
{
    /// <summary>Accepts TCP connections, and admits a client only if its first message has the token.</summary>
    internal sealed class Acceptor : IDisposable
    {
        private const int MostPending = 8, LeastTokenLength = 16;

        private readonly Socket server;
        private readonly DiscoveryFile file;
        private readonly string token;
        private readonly List<LinkChannel> pending = new();

        /// <summary>Listens, and writes the discovery file. It throws if either fails.</summary>
        public Acceptor(string name, string? host, int port, string? token)
        {
            if (token?.Length < LeastTokenLength)
                throw new GoapException($"a token must have at least {LeastTokenLength} characters");
            if (port is < 0 or > IPEndPoint.MaxPort) throw new GoapException($"a port is from 0 to 65535, not {port}");
            this.token = token ?? NewToken();
            IPAddress address = string.IsNullOrEmpty(host) ? IPAddress.Loopback : IPAddress.Parse(host);
            server = new Socket(address.AddressFamily, SocketType.Stream, ProtocolType.Tcp);
            try
            {
                server.Bind(new IPEndPoint(address, port));
                server.Listen(2 * MostPending);
                server.Blocking = false;
                IPAddress local = address.Equals(IPAddress.Any) ? IPAddress.Loopback
                    : address.Equals(IPAddress.IPv6Any) ? IPAddress.IPv6Loopback : address;
                file = new DiscoveryFile(name, local.ToString(), ((IPEndPoint)server.LocalEndPoint!).Port, this.token);
            }
            catch (Exception error)
            {
                server.Close();
                if (error is not SocketException) throw;
                throw new GoapException($"cannot listen on {address}, port {port}: {error.Message}", error);
            }
        }

        /// <summary>Returns a connection that has just given the right token, or null.</summary>
        public LinkChannel? Admit(double now)
        {
            Accept(now);
            for (int at = 0; at < pending.Count; at++)
            {
                LinkChannel channel = pending[at];
                try
                {
                    if (channel.Receive(now).FirstOrDefault() is not { } first) continue;
                    Check(first);
                    pending.RemoveAt(at);
                    return channel;
                }
                catch (Exception error)
                {
                    pending.RemoveAt(at--);
                    channel.Refuse(error.Message);
                }
            }
            return null;
        }

        public void Dispose()
        {
            file.Dispose();
            server.Close();
            foreach (LinkChannel channel in pending) channel.Close();
            pending.Clear();
        }

        private static string NewToken()
        {
            var secret = new byte[16];
            using (var random = RandomNumberGenerator.Create()) random.GetBytes(secret);
            return string.Concat(secret.Select(each => each.ToString("x2")));
        }

        private void Accept(double now)
        {
            Socket? socket = null;
            try
            {
                if (server.Poll(0, SelectMode.SelectRead)) pending.Add(new LinkChannel(socket = server.Accept(), now));
            }
            catch (SocketException)
            {
                socket?.Close(); // The peer has left already.
            }
            if (pending.Count <= MostPending) return;
            pending[0].Close();
            pending.RemoveAt(0);
        }

        private void Check(JsonNode first)
        {
            if (first["type"] is not { Kind: JsonKind.String, String: "hello" })
                throw new IOException("the first message must be hello, with the token");
            if (first["token"].Kind != JsonKind.String || !IsToken(first["token"].String))
                throw new IOException("the token is wrong");
            if (first["version"] is not { Kind: JsonKind.Number, Int: LinkChannel.Version })
                throw new IOException($"the game speaks protocol version {LinkChannel.Version}");
        }

        /// <summary>Compares with the token, in the same time wherever the first difference is.</summary>
        private bool IsToken(string given)
        {
            int difference = given.Length ^ token.Length;
            for (int at = 0; at < token.Length; at++) difference |= token[at] ^ (at < given.Length ? given[at] : 0);
            return difference == 0;
        }
    }
}
#endif
