"""Finding or downloading a data set's files. Importing the fetchers loads only the standard library."""


class Unavailable(Exception):
    """A data set could not be downloaded; the message is the cause, in one line."""
