#nullable enable

using System;

namespace Goap
{
    /// <summary>An error from bad input or misuse. Its message can be shown to users.</summary>
    public class GoapException : Exception
    {
        /// <summary>Creates an error with a message, and the exception that caused it, if any.</summary>
        public GoapException(string message, Exception? cause = null) : base(message, cause) { }
    }

    /// <summary>An export that cannot be loaded, because it is damaged or too new.</summary>
    public sealed class ExportException : GoapException
    {
        internal ExportException(string message, Exception? cause = null) : base(message, cause) { }
    }

    /// <summary>An error in the game's own code, such as a callable that threw.</summary>
    public sealed class CallbackException : GoapException
    {
        internal CallbackException(string message, Exception? cause = null) : base(message, cause) { }
    }
}
