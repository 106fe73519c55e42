package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
	"os"
	"sync"
)

// Key is the digest of everything that a value depends on.
type Key [sha256.Size]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Hasher makes a Key from parts. Where one part ends and the next begins counts too.
type Hasher struct{ hash hash.Hash }

// NewHasher starts a key with the given parts.
func NewHasher(parts ...string) Hasher {
	h := Hasher{sha256.New()}
	h.Strings(parts...)
	return h
}

// Bytes adds a part.
func (h Hasher) Bytes(part []byte) {
	h.hash.Write(binary.AppendUvarint(nil, uint64(len(part))))
	h.hash.Write(part)
}

// Strings adds parts.
func (h Hasher) Strings(parts ...string) {
	for _, part := range parts {
		h.Bytes([]byte(part))
	}
}

// Keys adds other keys.
func (h Hasher) Keys(keys ...Key) {
	for _, key := range keys {
		h.Bytes(key[:])
	}
}

// File adds the contents of a file, or the fact that it cannot be read.
func (h Hasher) File(path string) {
	if key, err := FileKey(path); err == nil {
		h.Keys(key)
	} else {
		h.Strings("unreadable")
	}
}

// Key returns the digest of the parts so far.
func (h Hasher) Key() Key { return Key(h.hash.Sum(nil)) }

// FileKey returns the digest of a file's contents.
func FileKey(path string) (Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return Key{}, err
	}
	defer func() { _ = file.Close() }()
	digest := sha256.New()
	_, err = io.Copy(digest, file)
	return Key(digest.Sum(nil)), err
}

// Executable returns the digest of the running program, which tells builds apart where a version
// number would not.
var Executable = sync.OnceValues(func() (Key, error) {
	path, err := os.Executable()
	if err != nil {
		return Key{}, err
	}
	return FileKey(path)
})
