#if !GOAP_NO_LINK
#nullable enable

using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

namespace Goap.Internal
{
    /// <summary>The file by which the studio finds the game. Only its user can read it.</summary>
    internal sealed class DiscoveryFile : IDisposable
    {
        private const int OwnerOnly = 0b111_000_000;

        private static readonly bool IsWindows = Path.DirectorySeparatorChar == '\\';

        private readonly string path;
        private bool isDeleted;

        public DiscoveryFile(string name, string host, int port, string token)
        {
            string? given = Environment.GetEnvironmentVariable("GOAP_LINK_DIR");
            string home = Environment.GetFolderPath(Environment.SpecialFolder.UserProfile);
            string folder =
                Path.GetFullPath(string.IsNullOrEmpty(given) ? Path.Combine(home, ".goap", "links") : given);
            int pid = IsWindows ? GetCurrentProcessId() : getpid(); // IL2CPP has no Process class.
            path = Path.Combine(folder, $"{pid}-{port}.json");
            var json = new JsonWriter().BeginObject().Key("name").Value(name).Key("host").Value(host)
                .Key("port").Value(port).Key("token").Value(token).Key("pid").Value(pid)
                .Key("started").Value(DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() / 1000.0).EndObject();
            string draft = CreatePrivateFile(folder);
            File.WriteAllText(draft, json.ToString());
            File.Delete(path);
            File.Move(draft, path);
            AppDomain.CurrentDomain.ProcessExit += OnExit;
            AppDomain.CurrentDomain.DomainUnload += OnExit; // Unity's editor outlives the game's scripts.
        }

        public void Dispose()
        {
            if (isDeleted) return; // By now a new link on the same port may have the same path.
            isDeleted = true;
            AppDomain.CurrentDomain.ProcessExit -= OnExit;
            AppDomain.CurrentDomain.DomainUnload -= OnExit;
            try
            {
                File.Delete(path);
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                // The studio deletes it once this process has ended.
            }
        }

        private void OnExit(object? sender, EventArgs arguments) => Dispose();

        /// <summary>
        /// Returns the path for a new file. On Windows, a profile's files are private already. Elsewhere
        /// .NET Standard cannot set a file's mode, so the C library makes the file, with mode 0600.
        /// </summary>
        private static string CreatePrivateFile(string folder)
        {
            if (IsWindows) return Path.Combine(Directory.CreateDirectory(folder).FullName, $"{Guid.NewGuid()}.tmp");
            if (!Directory.Exists(folder))
            {
                Directory.CreateDirectory(Path.GetDirectoryName(folder.TrimEnd('/'))!);
                mkdir(Encoding.UTF8.GetBytes(folder + "\0"), OwnerOnly);
            }
            byte[] template = Encoding.UTF8.GetBytes(Path.Combine(folder, "tmpXXXXXX") + "\0");
            int descriptor = mkstemp(template);
            if (descriptor < 0)
                throw new IOException($"{folder} cannot be written; set GOAP_LINK_DIR to another folder");
            close(descriptor);
            return Encoding.UTF8.GetString(template, 0, template.Length - 1);
        }

        [DllImport("kernel32")]
        private static extern int GetCurrentProcessId();

        [DllImport("libc")]
        private static extern int getpid();

        [DllImport("libc")]
        private static extern int mkdir(byte[] path, int mode);

        [DllImport("libc")]
        private static extern int mkstemp([In, Out] byte[] template);

        [DllImport("libc")]
        private static extern int close(int descriptor);
    }
}
#endif
