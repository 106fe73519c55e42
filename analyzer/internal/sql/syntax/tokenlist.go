package syntax

import "slices"

// TokenAt returns the zero token outside the list, so that callers can look around freely.
func TokenAt(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return Token{}
	}
	return tokens[i]
}

// Find returns the index of the first of words outside brackets and CASE, or the length of tokens.
func Find(tokens []Token, words ...string) int {
	depth := 0
	for i, t := range tokens {
		if depth == 0 && t.Is(words...) {
			return i
		}
		depth += nestingStep(t)
	}
	return len(tokens)
}

// After returns the tokens past index i, if there are any.
func After(tokens []Token, i int) []Token { return tokens[min(i+1, len(tokens)):] }

// StartsWith reports whether the first tokens are the words.
func StartsWith(tokens []Token, words ...string) bool {
	return slices.EqualFunc(tokens[:min(len(tokens), len(words))], words, func(t Token, word string) bool { return t.Is(word) })
}

// SkipWords drops the leading tokens that are any of the words.
func SkipWords(tokens []Token, words ...string) []Token {
	for len(tokens) > 0 && tokens[0].Is(words...) {
		tokens = tokens[1:]
	}
	return tokens
}

// ItemSize counts the tokens before the comma or bracket that ends an item of a list.
func ItemSize(tokens []Token) int {
	depth := 0
	for i, t := range tokens {
		if depth += bracketStep(t); depth < 0 || depth == 0 && t.Is(",") {
			return i
		}
	}
	return len(tokens)
}

// Items cuts a list at its commas. It ends with the tokens, or at the bracket that closes the list.
func Items(tokens []Token) [][]Token {
	var items [][]Token
	for len(tokens) > 0 {
		size := ItemSize(tokens)
		if size > 0 {
			items = append(items, tokens[:size])
		}
		if !TokenAt(tokens, size).Is(",") {
			break
		}
		tokens = tokens[size+1:]
	}
	return items
}

// TextOf returns the part of text that the tokens span.
func TextOf(text string, tokens []Token) string {
	if len(tokens) == 0 {
		return ""
	}
	return text[tokens[0].Offset:tokens[len(tokens)-1].End()]
}

// bracketStep is how a token changes the depth of brackets.
func bracketStep(t Token) int {
	switch t.Text {
	case "(", "[":
		return 1
	case ")", "]":
		return -1
	}
	return 0
}

// nestingStep counts CASE ... END as well as brackets.
func nestingStep(t Token) int {
	switch {
	case t.Is("case"):
		return 1
	case t.Is("end"):
		return -1
	}
	return bracketStep(t)
}
