package main

import (
	"encoding/json"
	"net/http"

	coder "github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	gorilla "github.com/gorilla/websocket"
	"golang.org/x/net/websocket"
)

type message struct{ Kite, Other string }

type client struct {
	conn *gorilla.Conn
	team int64
}

var upgrader gorilla.Upgrader

func gorillaSocket(w http.ResponseWriter, r *http.Request) {
	if conn, err := upgrader.Upgrade(w, r, nil); err == nil {
		go (&client{conn, Team(r.Context())}).listen() // want "unchecked-id: socket message .Other.*error"
	}
}

func (c *client) listen() {
	for {
		_, raw, err := c.conn.ReadMessage()
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(raw, &m) == nil && Owns(c.team, m.Kite) {
			c.conn.WriteJSON(Name(m.Kite))
			c.conn.WriteJSON(Name(m.Other))
		}
	}
}

func coderSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := coder.Accept(w, r, nil)
	if err != nil {
		return
	}
	var m message
	for wsjson.Read(r.Context(), conn, &m) == nil {
		wsjson.Write(r.Context(), conn, Name(m.Kite)) // want "unchecked-id: socket message .Kite.*error"
	}
}

func plainSocket() http.Handler {
	return websocket.Handler(func(conn *websocket.Conn) {
		var m message
		if websocket.JSON.Receive(conn, &m) == nil && Owns(Team(conn.Request().Context()), m.Kite) {
			websocket.JSON.Send(conn, Name(m.Kite))
			websocket.JSON.Send(conn, Name(m.Other)) // want "unchecked-id: socket message .Other.*error"
		}
	})
}
