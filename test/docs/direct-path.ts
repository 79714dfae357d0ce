export declare const playerAgreed: boolean;
export declare const iceServers: RTCIceServer[];
export declare const auth: string;
export declare function isSignedIn(auth: string | undefined): Promise<boolean>;
