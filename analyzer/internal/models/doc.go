// Package models is the API for modelling what a program calls but does not contain. The packages
// below it each model one family of libraries, and package all lists them for the driver.
//
// A [Model] is given a call, and returns its result or nil to leave the call to the default. A family
// has a function Register, which adds its models to a [Table] by qualified name, without a major
// version. Where a stock behaviour fits, such as [Returns], [Succeeds], [MakesRouter] or [Source.Key],
// a [Row] is enough:
//
//	{Owner: "github.com/go-chi/chi", Names: "NewRouter NewMux", Model: models.MakesRouter, Role: models.Routing},
//
// Any other model is a function of the [Env], with which it can
//
//   - read values: [Env.FieldOf], [Env.AllElements], [Env.TextOr], [ModelOf];
//   - make results: [WithError], [WithoutError], [NewError], [Callback];
//   - run a statement: [Env.Execute], [Env.Transact];
//   - read the request and answer it: [Env.CurrentRequest], [Env.Keyed], [Env.Decode], [Env.Respond];
//   - register entry points: [Env.NewRouter], [Env.AddHandler], [Env.LayersOf], [Env.Arrive];
//   - record an event for the rules: [Env.Record].
//
// Give a call a [Role] if it runs SQL, registers routes or passes the request on: the driver follows
// only the code that leads to such calls. A value whose methods are called through any interface is
// an [Object]. A family keeps its own state with [StateOf].
//
// A model reports what a call does, and never decides who is authorized. It tells the [Authorizer].
package models
