package cache

import (
	"bytes"
	"encoding/gob"
)

// Remember stores a value that encoding/gob can carry.
func Remember[T any](c *Cache, key Key, value *T) {
	var data bytes.Buffer
	if c != nil && gob.NewEncoder(&data).Encode(value) == nil {
		c.Put(key, data.Bytes())
	}
}

// Recall returns the value that Remember stored, or nil.
func Recall[T any](c *Cache, key Key) *T {
	value := new(T)
	if data, ok := c.Get(key); !ok || gob.NewDecoder(bytes.NewReader(data)).Decode(value) != nil {
		return nil
	}
	return value
}
