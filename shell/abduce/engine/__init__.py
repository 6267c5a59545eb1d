"""The backward chainer. It does no input or output."""
